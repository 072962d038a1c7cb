export default {
  references: {
    investigate: 'Investigate',
    investigateNamed: 'Investigate {{name}}',
  },
}
