export default {
  agents: {
    title: 'Agents',
    list: 'A2A agents',
    text: "Midwatch can hand a task to them and go on meanwhile. It connects from the chat's environment.",
    search: 'Search agents',
    add: 'Add agent',
    addTitle: 'Add an A2A agent',
    editTitle: 'Edit the A2A agent',
    cannotCreate: 'To add an agent, join a team. Only owners and admins can add shared ones.',
    empty: 'No A2A agents yet',
    emptyText: "Add any agent that speaks A2A 1.0. You need its card's URL, and a few words on what it is good for.",
    deleteConsequence: "Tasks that it is running will fail. Its saved secret and members' credentials are deleted.",
    nameHint: 'No other agent in the account may have it.',
    instructions: 'Instructions',
    instructionsHint:
      'Begin with “summary: …” between two lines of “---”. Midwatch picks the agent by that, and reads the rest when it first delegates. Without one, the opening words serve.',
    instructionsExample:
      '---\nsummary: Latency and errors of the payment services. Not for logs.\n---\nName the service, the region and the period.',
    limits: 'Summary {{characters}} of {{most}} characters · {{size}} of {{largest}} KB',
    problems: {
      tooLarge: 'The instructions are too large.',
      longSummary: 'The summary is too long.',
      brackets: "The summary can't hold < or >.",
      unclosed: 'Add a line of --- after the summary.',
      unopened: 'Put the summary between two lines of ---.',
      noBody: 'Add a body after the second ---.',
    },
    cardUrl: 'Card URL',
    cardUrlHint: 'A URL with a path is read as it is. An origin alone gets /.well-known/agent-card.json.',
    streaming: 'Streaming',
    streamingHint: 'Its progress comes as it happens. Without streaming, Midwatch asks for it every few seconds.',
    service: 'Service authorization',
    recommended: 'Recommended',
    serviceHint: 'One credential for the whole account, which works in every kind of session.',
    types: { none: 'None', bearer: 'Bearer token', api_key: 'API key' },
    secrets: { bearer: 'Token', api_key: 'Key' },
    secretHints: {
      new: 'It is stored encrypted and never shown again.',
      kept: 'Leave it blank to keep the saved one.',
      moved: "The URL has changed, and the saved one isn't sent to a new address.",
    },
    header: 'Header name',
    skills: 'Skills',
    identity: {
      title: 'Identity resolution order',
      scenes: { personal: 'Personal sessions', team: 'Team sessions and group chats', automation: 'Automations' },
      used: {
        none: 'No identity',
        service: 'Service authorization',
        member: "The member's own. One who has none is asked for it.",
        memberOnly: "The member's own. One who has none is asked for it, and never lent the service's.",
        speaker: "Each speaker's own, turn by turn",
        byScope: 'As a personal or a team session, by their scope',
      },
      cautions: {
        none: "The agent won't know who calls. If it requires a credential, set a service authorization.",
        service:
          'Everyone who can use this agent acts as the service. If it holds personal data or can make risky changes, set a member authorization too.',
        member:
          'Some agents refuse a conversation whose caller keeps changing. If this one does, add a service authorization.',
        both: 'Anyone in a team session or a group chat acts as the service, so give that credential only the rights that they may all have.',
      },
    },
    anonymous: {
      question: 'Save it with no identity?',
      consequence:
        'Neither authorization is set, so calls to this agent carry no credential. They fail if it requires one.',
      save: 'Save anyway',
    },
    test: {
      read: 'Read its card in {{duration}}',
      onlyCard: 'No task was sent. If the card is public, this says nothing of the credential.',
      noStreaming: 'No streaming',
      version: 'version {{version}}',
      noSkills: 'Its card lists no skills.',
    },
    flashai: {
      title: 'Connect FlashAI observability analysis',
      text: "This template sends Flashcat's alerts and faults (Event Wall, Firemap, Polaris) to FlashAI. Other questions stay with Midwatch. Prepare FlashAI first:",
      release: 'Check that it is release-24 or later.',
      setting: 'At {{page}}, add a2a_server_base_url with the value {{origin}}.',
      network: 'On a private network, offer the agent only in environments that can reach it, such as a runner there.',
      domain: 'FlashAI domain',
      domainHint:
        "You choose the scope and the authorization next. Keep the instructions' summary, which decides when FlashAI is asked.",
      badDomain: 'Enter a domain such as {{example}}, or an http or https URL.',
      use: 'Use this template',
    },
    inbound: {
      title: 'Let external agents call Midwatch',
      text: 'Midwatch is an A2A 1.0 agent too. Give a client the URL of its Agent Card:',
      copy: "Copy the Agent Card's URL",
      otherAddress:
        "This isn't the address that you are using. If clients can't reach it, change the server's public URL.",
      authentication: 'Authentication',
      authenticationText:
        "Send an API key in the Fd-App-Key header, or as ?app_key= in the URL. A task runs as the key's member.",
      keys: 'Manage API keys',
      skills: {
        investigate_incident: 'Finds the cause of an incident in logs, metrics and changes.',
        analyze_logs: "Says what stands out in a service's logs over a period.",
        analyze_metrics: "Says which of a service's metrics moved, when and how far.",
      },
      runOptions: "Run options (optional, in the first message's metadata)",
      options: {
        incognito: 'true by default, which keeps the session out of the list of chats.',
        visibility: 'private by default. With account, any member can open the session by its ID.',
        environment: 'cloud for a sandbox, or byoc for a runner.',
        environment_id: 'A particular runner or sandbox template.',
      },
    },
  },
}
