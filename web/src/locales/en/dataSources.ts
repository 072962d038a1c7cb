export default {
  dataSources: {
    title: 'Data sources',
  },
}
