import type en from '../en/dataSources'

export default {
  dataSources: {
    title: '数据源',
  },
} satisfies typeof en
