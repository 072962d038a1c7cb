export const en = {
  shell: {
    newChat: 'New chat',
    chats: 'Chats',
    noChats: 'Your investigations will be listed here.',
    chatsFailed: "The chats didn't load.",
    sidebar: 'Sidebar',
    openSidebar: 'Open sidebar',
    skip: 'Skip to content',
    newVersion: 'Midwatch has been updated. Refresh to use the new version.',
    refresh: 'Refresh',
  },
  start: {
    title: "What's going wrong?",
    text: 'Describe the incident and drop in its logs, metrics or traces. Midwatch looks for the likely cause and shows its evidence.',
    noData: 'No data at hand?',
    sample: 'Try a sample incident',
    noModel:
      'No model is set up, so built-in analysis will rank the suspects in your files. A model can also run commands and answer questions.',
    noSandbox: "Commands can't run on this server. Everything else works.",
  },
}

export const zh: typeof en = {
  shell: {
    newChat: '新对话',
    chats: '对话',
    noChats: '你的排查记录会显示在这里。',
    chatsFailed: '对话加载失败。',
    sidebar: '侧边栏',
    openSidebar: '打开侧边栏',
    skip: '跳到主要内容',
    newVersion: 'Midwatch 已更新，刷新后即可使用新版本。',
    refresh: '刷新',
  },
  start: {
    title: '出了什么问题？',
    text: '描述故障，并拖入相关的日志、指标或链路数据。Midwatch 会找出可能的原因，并给出证据。',
    noData: '手头没有数据？',
    sample: '试用示例故障',
    noModel: '尚未配置模型，将由内置分析从你的文件中找出可疑服务。配置模型后，还可以运行命令并回答追问。',
    noSandbox: '此服务器无法运行命令，其他功能不受影响。',
  },
}
