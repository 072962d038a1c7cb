import type en from '../en/statusPages'

export default {
  statusPages: {
    title: '状态页',
  },
} satisfies typeof en
