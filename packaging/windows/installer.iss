; A per-user installer, which needs no administrator. packaging/bundle.py passes /DVersion.
[Setup]
AppId=app.hive-desktop
AppName=Hive Desktop
AppVersion={#Version}
DefaultDirName={autopf}\Hive Desktop
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
UninstallDisplayIcon={app}\hive-desktopw.exe
SourceDir=..\..
OutputDir=dist
OutputBaseFilename=hive-desktop-{#Version}-setup
WizardStyle=modern

[InstallDelete]
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "dist\hive-desktop\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Hive Desktop"; Filename: "{app}\hive-desktopw.exe"

[Registry]
; The app writes this value for Start at login; only its removal is the installer's.
Root: HKCU; Subkey: "Software\Microsoft\Windows\CurrentVersion\Run"; ValueName: "Hive Desktop"; Flags: dontcreatekey uninsdeletevalue

[Run]
Filename: "{app}\hive-desktopw.exe"; Description: "Start Hive Desktop"; Flags: nowait postinstall skipifsilent

[UninstallRun]
Filename: "{app}\hive-desktop.exe"; Parameters: "stop"; Flags: runhidden; RunOnceId: "Stop"

[Code]
// A running app commits its queue and leaves before its files are replaced.
function PrepareToInstall(var NeedsRestart: Boolean): String;
var
  ExitCode: Integer;
begin
  Exec(ExpandConstant('{app}\hive-desktop.exe'), 'stop', '', SW_HIDE, ewWaitUntilTerminated, ExitCode);
  Result := '';
end;
