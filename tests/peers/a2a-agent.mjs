// A remote agent on the independent JavaScript SDK. The first word of a task says what it does.
// Arguments: the port, and the binding that its card offers. Tests read and steer it through /control.
import { randomUUID } from 'node:crypto'
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '@a2a-js/sdk'
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server'
import { jsonRpcHandler, restHandler, UserBuilder } from '@a2a-js/sdk/server/express'
import express from 'express'

const [port, binding] = process.argv.slice(2)
const origin = `http://127.0.0.1:${port}`
const card = {
  name: 'Metrics analyzer',
  description: 'Reads metrics',
  version: '2.1',
  supportedInterfaces: [{ url: `${origin}/${binding === 'JSONRPC' ? 'rpc' : 'rest'}`, protocolBinding: binding, protocolVersion: '1.0' }],
  capabilities: { streaming: true },
  skills: [{ id: 'analyze_metrics', name: 'Analyze metrics', description: 'Sums up a window', tags: ['metrics'] }],
  defaultInputModes: ['text/plain'],
  defaultOutputModes: ['text/plain'],
}
const state = { card, requests: [], messages: [], cancelled: [], down: false, mute: false, credentials: null }
const held = new Map()
const contexts = new Map()
const open = new Set()

const said = (text) => ({ messageId: randomUUID(), role: 'ROLE_AGENT', parts: [{ text }] })

function reporter(bus, taskId, contextId) {
  return {
    status(name, text) {
      const status = { state: `TASK_STATE_${name}`, message: text && said(text), timestamp: new Date().toISOString() }
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status })))
    },
    artifact(artifact, append = false) {
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ taskId, contextId, artifact, append })))
    },
  }
}

const executor = {
  async execute({ taskId, contextId, task, userMessage }, bus) {
    const text = Message.toJSON(userMessage).parts[0].text
    const { status, artifact } = reporter(bus, taskId, contextId)
    const word = task ? 'answered' : text.split(' ')[0]
    state.messages.push({ taskId, text })
    contexts.set(taskId, contextId)
    if (word === 'chat') return bus.publish(AgentEvent.message(Message.fromJSON(said('Just a message.'))))
    const begun = { id: taskId, contextId, status: { state: 'TASK_STATE_SUBMITTED' }, history: [Message.toJSON(userMessage)] }
    bus.publish(AgentEvent.task(task ?? Task.fromJSON(begun)))
    status('WORKING', 'Reading the metrics')
    if (word === 'ask') return status('INPUT_REQUIRED', 'Which region?')
    if (word === 'auth') return status('AUTH_REQUIRED', 'Sign in at https://example.com/device')
    if (word === 'fail') return status('FAILED', 'The index is missing')
    if (word === 'slow' && !(await new Promise((resolve) => held.set(taskId, resolve)))) return
    if (word === 'files') {
      const raw = Buffer.from('t,p99\n1,940\n').toString('base64')
      artifact({ artifactId: 'table', parts: [{ raw, filename: '../p99.csv', mediaType: 'text/csv' }, { data: { rows: 1 } }] })
      artifact({ artifactId: 'links', parts: [{ url: `${origin}/notes.md` }, { url: `${origin}/missing.md` }] })
    }
    const echoed = word === 'whoami' ? state.requests.findLast((each) => each.method === 'POST').credential : text
    // After auth-required, this SDK stores an appended piece twice.
    const pieces = task ? [`Done: ${echoed}`] : ['Done', `: ${echoed}`]
    pieces.forEach((piece, index) => artifact({ artifactId: 'answer', parts: [{ text: piece }] }, index > 0))
    status('COMPLETED')
  },
  async cancelTask(taskId, bus) {
    state.cancelled.push(taskId)
    reporter(bus, taskId, contexts.get(taskId)).status('CANCELED')
    held.get(taskId)?.(false)
  },
}

const options = {
  requestHandler: new DefaultRequestHandler(AgentCard.fromJSON(card), new InMemoryTaskStore(), executor),
  userBuilder: UserBuilder.noAuthentication,
}
const app = express()
app.post('/control', express.json(), (request, response) => {
  const { finish, reset, ...settings } = request.body
  if (reset) Object.assign(state, { card, requests: [], messages: [], cancelled: [], down: false, mute: false, credentials: null })
  Object.assign(state, settings)
  if (state.down) for (const each of open) each.destroy()
  if (finish) for (const resolve of held.values()) resolve(true)
  response.json(state)
})
app.use((request, response, next) => {
  if (state.down) return response.status(503).send('Down for a moment')
  const credential = request.headers['x-key'] ?? request.headers.authorization ?? null
  state.requests.push({ method: request.method, path: request.path, credential, accept: request.headers.accept })
  open.add(response)
  response.on('close', () => open.delete(response))
  if (request.method === 'POST' && state.credentials && !state.credentials.includes(credential)) return response.sendStatus(401)
  // The request is carried out, and its answer is lost.
  if (request.method === 'POST' && state.mute) {
    state.mute = false
    response.write = response.end = () => response.destroy()
  }
  next()
})
app.get(['/.well-known/agent-card.json', '/cards/one.json'], (_, response) => response.json(state.card))
app.get('/notes.md', (_, response) => response.send('# Notes'))
app.all('/to', (request, response) => response.redirect(307, request.query.url))
app.use('/rpc', jsonRpcHandler(options))
app.use('/rest', restHandler(options))
app.listen(Number(port), '127.0.0.1')
