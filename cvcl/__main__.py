"""`python -m cvcl`."""

from cvcl.cli import main

if __name__ == "__main__":
    main()
