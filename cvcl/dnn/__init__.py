"""Building blocks of convolutional networks, and images as their input."""
