import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import unanim as cp

PROGRAM = Path(__file__).with_name("typed_program.py")


def test_a_users_mypy_sees_exact_types(tmp_path):
    # On the path, it is read as an installed package is: only if it has `py.typed`.
    # mypy could not follow an editable install.
    library = tmp_path / "library"
    library.mkdir()
    (library / "unanim").symlink_to(Path(cp.__file__).parent)
    program = tmp_path / "program"
    program.mkdir()
    shutil.copy(PROGRAM, program)
    reveals = [f"reveal_type(cp.{name})" for name in cp.__all__]
    (program / "names.py").write_text("\n".join(["import unanim as cp", *reveals]))

    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "names.py", PROGRAM.name],
        cwd=program,
        env={**os.environ, "PYTHONPATH": str(library)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, re.sub(r"(?m)^names.py:\d+: note: .*\n", "", done.stdout)
    types = dict(zip(cp.__all__, re.findall('Revealed type is "(.*)"', done.stdout), strict=True))
    assert [name for name, type in types.items() if type == "Any"] == []
