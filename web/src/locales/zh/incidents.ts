import type en from '../en/incidents'

export default {
  incidents: {
    title: '故障',
  },
} satisfies typeof en
