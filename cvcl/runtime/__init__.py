"""Devices, programs, pools and transfers. pyopencl is imported at the first call that needs a device."""
