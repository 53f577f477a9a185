; Inno Setup script. After a release build and `packaging/notices >target/licences.txt`:
; iscc /DVersion=0.1.0 packaging\windows\crowdlens.iss

[Setup]
AppName=Crowdlens
AppVersion={#Version}
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
DefaultDirName={autopf}\Crowdlens
DisableProgramGroupPage=yes
OutputBaseFilename=Crowdlens-{#Version}-setup
OutputDir=target\packages
PrivilegesRequired=lowest
SourceDir=..\..

[Files]
Source: "target\release\crowdlens.exe"; DestDir: "{app}"
Source: "target\release\crowdlens-cli.exe"; DestDir: "{app}"
Source: "target\licences.txt"; DestDir: "{app}"

[Icons]
Name: "{autoprograms}\Crowdlens"; Filename: "{app}\crowdlens.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.crowdlens"; ValueType: string; ValueData: "Crowdlens.Project"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\Crowdlens.Project"; ValueType: string; ValueData: "Crowdlens project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Crowdlens.Project\shell\open\command"; ValueType: string; ValueData: """{app}\crowdlens.exe"" ""%1"""
