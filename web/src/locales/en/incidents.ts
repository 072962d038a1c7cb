export default {
  incidents: {
    title: 'Incidents',
  },
}
