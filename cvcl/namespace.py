"""What `cv`, `cv.dnn` and `cv.ocl` show to users."""

from types import ModuleType
from typing import NoReturn


def publish(module: ModuleType, subpackages: tuple[str, ...] = ()) -> None:
    """List only a module's public names, and explain a missing one.

    This is done from outside so that type checkers see no `__getattr__`, and still report a missing name.
    """
    names = vars(module)
    if "__all__" not in names:
        modules = {name: each.__name__ for name, each in names.items() if isinstance(each, ModuleType)}
        names["__all__"] = [name for name in names if name[0] != "_" and name not in modules] + list(subpackages)
        for name, origin in modules.items():
            # A star import of a package also brings its files. A module's own files stay, as imports need them.
            if origin != f"{module.__name__}.{name}":
                del names[name]

    def missing(name: str) -> NoReturn:
        raise AttributeError(
            f"module {module.__name__!r} has no attribute {name!r}. cvcl covers a part of cv2: "
            f"dir({module.__name__}) and docs/moving-from-cv2.md list what is there",
            name=name,
            obj=module,
        )

    names["__getattr__"] = missing
    names["__dir__"] = lambda: [*names["__all__"], *(name for name in names if name.startswith("__"))]
