export const en = {
  artifacts: {
    title: 'Artifacts',
    files: 'Presented files',
    open: 'Preview {{name}}',
  },
}

export const zh: typeof en = {
  artifacts: {
    title: '产物',
    files: '展示的文件',
    open: '预览 {{name}}',
  },
}
