export default {
  statusPages: {
    title: 'Status pages',
  },
}
