@echo off
rem Set up .venv if need be, then run the demo. Arguments go to `gestured demo`.
setlocal
set "root=%~dp0.."
set "venv=%root%\.venv"
set "python=%venv%\Scripts\python.exe"
set "is_supported=import sys; sys.exit(sys.version_info < (3, 11) or sys.maxsize < 2**32)"

"%python%" -c "%is_supported%" 2>nul
if %errorlevel%==0 goto install
set "base=python"
python -c "%is_supported%" >nul 2>nul
if %errorlevel%==0 goto make
set "base=py"
py -c "%is_supported%" >nul 2>nul
if %errorlevel%==0 goto make
echo gestured: a 64-bit Python, 3.11 or later, is needed. Install one from python.org 1>&2
exit /b 2

:make
echo Making .venv 1>&2
%base% -m venv --clear "%venv%"
if not %errorlevel%==0 exit /b 2

:install
rem The install points into the checkout, so it is out of date when that has moved, too.
"%python%" -P -c "import filecmp, gestured, sys; sys.exit(not filecmp.cmp(*sys.argv[1:]))" "%root%\pyproject.toml" "%venv%\installed-for.toml" 2>nul
if %errorlevel%==0 goto run
echo Installing gestured and what it needs, which takes a few minutes 1>&2
"%python%" -m pip install --quiet --disable-pip-version-check --editable "%root%"
if not %errorlevel%==0 exit /b 2
copy /y "%root%\pyproject.toml" "%venv%\installed-for.toml" >nul

:run
"%python%" -P -m gestured demo %*
exit /b %errorlevel%
