; Installs for the current user, so that no administrator is needed. `build` gives the names in capitals.

Target amd64-unicode
!include LogicLib.nsh
!include MUI2.nsh

!define PROGRAM "$INSTDIR\crowdlens.exe"
!define FILE_TYPE "Software\Classes\Crowdlens.Project"
!define APPS_ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Crowdlens"

Name Crowdlens
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\Crowdlens"
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
AllowSkipFiles off
BrandingText "Crowdlens ${VERSION}"

!define MUI_ICON crowdlens.ico
!define MUI_UNICON crowdlens.ico
!define MUI_WELCOMEFINISHPAGE_BITMAP side.bmp
!define MUI_WELCOMEPAGE_TEXT "This installs Crowdlens ${VERSION} for you alone, and needs no administrator.$\n$\nYour projects stay as they are."
!define MUI_FINISHPAGE_TEXT "Crowdlens is in your Start menu.$\n$\nOnce it opens, click $\"Try the sample$\", or press F1 for the manual."
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your projects and exports stay where they are."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A program that is running cannot be opened for writing.
!macro WaitUntilClosed file
  ${DoWhile} ${FileExists} "${file}"
    ClearErrors
    FileOpen $0 "${file}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Crowdlens is running. Close it, then click Retry." /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
!macroend

; Only what the installer put there: someone may keep a project in this folder.
!macro RemoveFiles
  !insertmacro WaitUntilClosed "${PROGRAM}"
  !insertmacro WaitUntilClosed "$INSTDIR\crowdlens-cli.exe"
  Delete "${PROGRAM}"
  Delete "$INSTDIR\crowdlens-cli.exe"
  Delete "$INSTDIR\licences.txt"
  Delete "$INSTDIR\manual\*.md"
  Delete "$INSTDIR\manual\images\*.png"
  RMDir "$INSTDIR\manual\images"
  RMDir "$INSTDIR\manual"
!macroend

; SHCNE_ASSOCCHANGED, so that Explorer redraws the icons of projects.
!macro TellExplorer
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
!macroend

Section
  !insertmacro RemoveFiles
  SetOutPath "$INSTDIR"
  File /r "${FILES}/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"

  ; The program starts in the home folder, so that no bare file name leads in here.
  SetOutPath "$PROFILE"
  CreateShortcut "$SMPROGRAMS\Crowdlens.lnk" "${PROGRAM}"

  WriteRegStr HKCU "Software\Classes\.crowdlens" "" "Crowdlens.Project"
  WriteRegStr HKCU "${FILE_TYPE}" "" "Crowdlens project"
  WriteRegStr HKCU "${FILE_TYPE}\DefaultIcon" "" "${PROGRAM},0"
  WriteRegStr HKCU "${FILE_TYPE}\shell\open\command" "" '"${PROGRAM}" "%1"'
  !insertmacro TellExplorer

  WriteRegStr HKCU "${APPS_ENTRY}" DisplayName Crowdlens
  WriteRegStr HKCU "${APPS_ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${APPS_ENTRY}" DisplayIcon "${PROGRAM}"
  WriteRegStr HKCU "${APPS_ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${APPS_ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${APPS_ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${APPS_ENTRY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${APPS_ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${APPS_ENTRY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RemoveFiles
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Crowdlens.lnk"
  DeleteRegKey HKCU "Software\Classes\.crowdlens"
  DeleteRegKey HKCU "${FILE_TYPE}"
  DeleteRegKey HKCU "${APPS_ENTRY}"
  !insertmacro TellExplorer
SectionEnd
