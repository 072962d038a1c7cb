export default {
  references: {
    title: 'References',
  },
}
