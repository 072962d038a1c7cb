export const en = {
  skills: {
    title: 'Skills',
  },
}

export const zh: typeof en = {
  skills: {
    title: '技能',
  },
}
