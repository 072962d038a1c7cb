import type en from '../en/references'

export default {
  references: {
    title: '引用',
  },
} satisfies typeof en
