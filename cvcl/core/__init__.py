"""UMat and OpenCV's core module. Each family's file lists its public functions and constants in `__all__`."""

from cvcl.core import standin as standin
from cvcl.core.arithmetic import *
from cvcl.core.axes import *
from cvcl.core.border import *
from cvcl.core.channels import *
from cvcl.core.convert import *
from cvcl.core.depths import *
from cvcl.core.dlpack import *
from cvcl.core.extrema import *
from cvcl.core.gemm import *
from cvcl.core.logic import *
from cvcl.core.lookup import *
from cvcl.core.maths import *
from cvcl.core.norms import *
from cvcl.core.rearrange import *
from cvcl.core.rng import *
from cvcl.core.scan import *
from cvcl.core.spectra import *
from cvcl.core.sums import *
from cvcl.core.transform import *
from cvcl.core.transpose import *
from cvcl.core.umat import *
from cvcl.core.utility import *
