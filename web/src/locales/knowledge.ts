export const en = {
  knowledge: {
    title: 'Knowledge',
  },
}

export const zh: typeof en = {
  knowledge: {
    title: '知识库',
  },
}
