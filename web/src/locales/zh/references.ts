import type en from '../en/references'

export default {
  references: {
    investigate: '排查',
    investigateNamed: '排查 {{name}}',
  },
} satisfies typeof en
