export default {
  knowledge: {
    title: 'Knowledge',
    text: "What the agent should know about your systems: runbooks, owners and known faults. Every chat gets the shared knowledge, and a team's chats get that team's too.",
    search: 'Search teams and file names',
    nothingYet: 'Nothing written yet',
    updated: 'Updated {{date}}',
    more: 'and {{number}} more',
    readOnly: 'Read-only',
    unsaved: 'Unsaved changes',
    noScope: "You can't open this team's knowledge",
    noScopeText: "You aren't in the team, or it has been deleted.",
    actions: 'More actions',
    movePack: 'Move to another scope',
    deletePack: 'Delete all files',
    deletePackQuestion: 'Delete all the knowledge of {{name}}?',
    deletePackText: "This removes {{files}} for everyone, and can't be undone.",
    files: 'Files',
    allFiles: 'All files',
    total: 'In all',
    size: 'Size',
    filter: 'Filter files',
    noMatch: 'No file has that in its name.',
    notWritten: 'not written',
    startTitle: 'Tell the agent how things work here',
    startText:
      '{{reader}} Keep it short, and point to runbooks as @runbooks/database.md: the agent opens those when it needs them.',
    sharedDuty: 'Every chat starts by reading DUTY.md.',
    teamDuty: 'Every chat of {{team}} starts by reading DUTY.md.',
    start: 'Start DUTY.md',
    dropHint: 'Or drop a folder of runbooks here.',
    noDuty: 'There is no DUTY.md yet',
    noFile: 'This file does not exist',
    writeIt: 'Write it',
    template: `# On duty

## Our systems

- Each service, what it does, and what it depends on

## Where to look

- Dashboards, logs and deploy history

## Runbooks

- One line for each: the symptom, then @ and the file's path

## Ask before you

- Restart, scale or fail over anything in production

## Who to call

- The owner of each service
`,
    newFile: 'New file',
    path: 'Path',
    pathHint: 'A slash makes a folder, as in runbooks/database.md.',
    exists: '{{path}} already exists.',
    rename: 'Rename',
    renameAnyway: 'Rename anyway',
    deleteFile: 'Delete file',
    deleteAnyway: 'Delete anyway',
    deleteFileText: "The agent will no longer find it. This can't be undone.",
    referred: 'This breaks a reference in:',
    changedMeanwhile: 'Someone has just changed this file. Look at it again first.',
    view: 'View',
    source: 'Source',
    preview: 'Preview',
    content: 'Content',
    placeholder: 'Write here. Point to another file as @runbooks/database.md',
    saveKey: 'Ctrl+S or ⌘S',
    discard: 'Discard',
    discarded: 'Your changes were discarded',
    replaced: 'Your version replaced theirs',
    bringBack: 'Bring theirs back',
    draftKept: 'Not saved. The draft is kept in this browser.',
    savedBy: 'Saved by {{name}}, {{time}}',
    dutyTooLarge: 'DUTY.md is over 32 KB, and every chat reads all of it. Move details to other files.',
    fileTooLarge: 'This file is over 1 MB. Split it up.',
    missing: 'missing',
    dangling: 'Referred to, but missing:',
    hasDangling: 'Refers to a missing file',
    merged: 'Both sets of changes are in the text. Look it over, then save.',
    markers:
      'You both changed the same lines. Between “<<<<<<< mine” and “>>>>>>> theirs”, keep what is right and remove the markers. Then save.',
    conflict: {
      title: 'Conflict',
      changed: '{{name}} saved this file while you were editing it',
      changedText: 'Nothing has been overwritten. Merging keeps both sets of changes, for you to check and save.',
      deleted: 'This file was deleted or renamed while you were editing it',
      deletedText: 'Keep yours to save it under this name again.',
      merge: 'Merge both',
      keepMine: 'Keep mine',
      takeTheirs: 'Take theirs',
      theirs: 'Their changes',
      mine: 'Your changes',
      none: 'The text is the same as before.',
    },
    upload: {
      action: 'Upload',
      title: 'Upload to {{name}}',
      drop: 'Drop files or a folder to add them to {{name}}',
      tooMany: 'That is over 1,000 files, and a scope holds 100. Choose a smaller folder.',
      keepName: "Keep the folder's name in the paths",
      bare: 'Left off, so that DUTY.md and the @ references are found.',
      added: 'New',
      replaced: 'Already there',
      overwritten: 'Will be overwritten',
      skipped: 'Skipped',
      refused: 'Not uploaded',
      nothing: 'There is nothing here to upload.',
      changed: 'Someone has just changed this file, so it was left as it is.',
      send_one: 'Upload {{count}} file',
      send_other: 'Upload {{count}} files',
      done_one: 'Uploaded {{count}} file',
      done_other: 'Uploaded {{count}} files',
      reasons: {
        hidden: 'Hidden or generated',
        binary: 'Not text',
        unreadable: "Can't be read",
        tooLarge: 'Over 1 MB, or 32 KB for DUTY.md',
        noRoom: 'Over 100 files or 5 MB in all',
        twice: 'Another has the same path',
      },
    },
  },
}
