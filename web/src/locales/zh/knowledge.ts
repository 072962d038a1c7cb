import type en from '../en/knowledge'

export default {
  knowledge: {
    title: '知识库',
    text: '智能体应当了解的系统信息：处置手册、负责人和已知故障。所有对话都会用到共享知识，团队的对话还会用到该团队的知识。',
    search: '搜索团队和文件名',
    nothingYet: '还没有内容',
    updated: '更新于 {{date}}',
    more: '另有 {{number}} 个',
    readOnly: '只读',
    unsaved: '有未保存的修改',
    noScope: '无法打开该团队的知识库',
    noScopeText: '你不在该团队中，或该团队已被删除。',
    actions: '更多操作',
    movePack: '移到其他范围',
    deletePack: '删除全部文件',
    deletePackQuestion: '删除“{{name}}”的全部知识？',
    deletePackText: '将为所有人删除 {{files}}，且无法撤销。',
    files: '文件',
    allFiles: '全部文件',
    total: '总计',
    size: '大小',
    filter: '筛选文件',
    noMatch: '没有名称匹配的文件。',
    notWritten: '未编写',
    startTitle: '告诉智能体这里的系统如何运作',
    startText: '{{reader}}请保持简短，并用 @runbooks/database.md 这样的写法指向处置手册，智能体会在需要时打开。',
    sharedDuty: '每个对话都从阅读 DUTY.md 开始。',
    teamDuty: '{{team}} 的每个对话都从阅读 DUTY.md 开始。',
    start: '开始编写 DUTY.md',
    dropHint: '也可以把处置手册的文件夹拖到这里。',
    noDuty: '还没有 DUTY.md',
    noFile: '该文件不存在',
    writeIt: '编写此文件',
    template: `# 值班须知

## 我们的系统

- 每个服务的作用及其依赖

## 去哪里查

- 仪表盘、日志和发布记录

## 处置手册

- 每份一行：先写现象，再写 @ 和文件路径

## 先征得同意

- 在生产环境中重启、扩缩容或切换

## 联系谁

- 每个服务的负责人
`,
    newFile: '新建文件',
    path: '路径',
    pathHint: '用斜杠表示文件夹，例如 runbooks/database.md。',
    exists: '{{path}} 已存在。',
    rename: '重命名',
    renameAnyway: '仍要重命名',
    deleteFile: '删除文件',
    deleteAnyway: '仍要删除',
    deleteFileText: '智能体将无法再找到它，且无法撤销。',
    referred: '以下文件中的引用将会失效：',
    changedMeanwhile: '有人刚刚修改了此文件，请先重新查看。',
    view: '视图',
    source: '源文本',
    preview: '预览',
    content: '内容',
    placeholder: '在此编写。用 @runbooks/database.md 这样的写法指向其他文件',
    saveKey: 'Ctrl+S 或 ⌘S',
    discard: '放弃修改',
    discarded: '已放弃你的修改',
    replaced: '你的版本已替换对方的版本',
    bringBack: '找回对方的版本',
    draftKept: '尚未保存，草稿保留在此浏览器中。',
    savedBy: '{{name}} 保存于 {{time}}',
    dutyTooLarge: 'DUTY.md 超过了 32 KB，而每个对话都会读取全文。请把细节移到其他文件。',
    fileTooLarge: '此文件超过了 1 MB，请拆分。',
    missing: '不存在',
    dangling: '引用了不存在的文件：',
    hasDangling: '引用了不存在的文件',
    merged: '双方的修改都已合入，请检查后保存。',
    markers:
      '你们修改了相同的行。请在“<<<<<<< mine”（你的）和“>>>>>>> theirs”（对方的）之间保留正确的内容，删去标记后保存。',
    conflict: {
      title: '冲突',
      changed: '你编辑期间，{{name}} 保存了此文件',
      changedText: '没有任何内容被覆盖。合并会保留双方的修改，由你检查后保存。',
      deleted: '你编辑期间，此文件已被删除或重命名',
      deletedText: '保留你的版本，即可用原名称重新保存。',
      merge: '合并双方修改',
      keepMine: '保留我的',
      takeTheirs: '采用对方的',
      theirs: '对方的修改',
      mine: '你的修改',
      none: '内容与之前相同。',
    },
    upload: {
      action: '上传',
      title: '上传到“{{name}}”',
      drop: '松开即可将文件或文件夹添加到“{{name}}”',
      tooMany: '文件超过 1,000 个，而每个范围最多容纳 100 个。请选择更小的文件夹。',
      keepName: '在路径中保留文件夹名称',
      bare: '默认不保留，以便找到 DUTY.md 和 @ 引用的文件。',
      added: '新增',
      replaced: '已存在',
      overwritten: '将被覆盖',
      skipped: '已跳过',
      refused: '未上传',
      nothing: '没有可上传的文件。',
      changed: '有人刚刚修改了此文件，因此未覆盖。',
      send_one: '上传 {{count}} 个文件',
      send_other: '上传 {{count}} 个文件',
      done_one: '已上传 {{count}} 个文件',
      done_other: '已上传 {{count}} 个文件',
      reasons: {
        hidden: '隐藏或自动生成',
        binary: '不是文本',
        unreadable: '无法读取',
        tooLarge: '超过 1 MB（DUTY.md 为 32 KB）',
        noRoom: '总计超过 100 个文件或 5 MB',
        twice: '与另一个文件路径相同',
      },
    },
  },
} satisfies typeof en
