"""The `cvcl` command."""

import logging
import sys
import warnings
from typing import Any

import click

from cvcl.cli.info import devices, stats
from cvcl.cli.options import device_option
from cvcl.cli.process import process
from cvcl.cli.report import complain
from cvcl.errors import error


class _Main(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        """Run a command, and turn whatever stops it into one line and an exit status."""
        # Codecs log remarks on odd files without naming them; what matters reaches us as an exception.
        for name in ("imagecodecs", "tifffile"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", module="PIL")
        try:
            status = super().main(*args, **{"prog_name": "cvcl", **kwargs, "standalone_mode": False})
        except click.exceptions.NoArgsIsHelpError as failure:
            failure.show()
            status = failure.exit_code
        except click.ClickException as failure:
            complain(failure.format_message())
            status = failure.exit_code
        except (error, OSError) as failure:
            complain(str(failure))
            status = 1
        except click.Abort:
            complain("interrupted")
            status = 130
        sys.exit(status)


@click.group(cls=_Main, commands=[process, stats, devices], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cvcl")
@device_option
def main() -> None:
    """OpenCV's image processing on any OpenCL device.

    \b
    Examples:
      cvcl process -i photo.jpg -o small.png resize 50% sharpen
      cvcl process -i photos -o web --format webp --quality 80 resize 1600x1600 --fit
      cvcl stats --json photo.jpg
    """
