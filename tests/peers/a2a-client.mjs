// Calls an agent with the JavaScript SDK, and prints what it saw. Usage: CARD_URL BINDING, with the key in APP_KEY.
import { randomUUID } from 'node:crypto'
import { ListTasksRequest, SendMessageRequest, StreamResponse, Task } from '@a2a-js/sdk'
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from '@a2a-js/sdk/client'

const [cardUrl, binding] = process.argv.slice(2)
const Transport = binding === 'JSONRPC' ? JsonRpcTransportFactory : RestTransportFactory
const client = await new ClientFactory({ transports: [new Transport()] }).createFromUrl(cardUrl, '')
const keyed = { serviceParameters: { 'Fd-App-Key': process.env.APP_KEY } }

const request = (parts, fields = {}, configuration) =>
  SendMessageRequest.fromJSON({
    message: { messageId: randomUUID(), role: 'ROLE_USER', parts, ...fields },
    configuration,
  })

async function drain(stream) {
  const events = []
  for await (const event of stream) events.push(StreamResponse.toJSON(event))
  return events
}

const refusal = (pending) => pending.then(() => 'none').catch((error) => error.name)

const log = { raw: btoa('ERROR no space'), filename: 'app.log', mediaType: 'text/plain' }
const asking = await drain(client.sendMessageStream(request([{ text: 'Why?' }, log]), keyed))
const { id, contextId } = asking[0].task
const answered = await client.sendMessage(request([{ text: 'eu' }], { taskId: id }), keyed)

const slow = await client.sendMessage(request([{ text: 'Slowly' }], { contextId }, { returnImmediately: true }), keyed)
const subscription = client.resubscribeTask({ id: slow.id }, keyed)
const first = await subscription.next()
const canceled = await client.cancelTask({ id: slow.id }, keyed)

const seen = {
  asking,
  answered: Task.toJSON(answered),
  got: Task.toJSON(await client.getTask({ id }, keyed)),
  subscribed: [StreamResponse.toJSON(first.value), ...(await drain(subscription))],
  canceled: Task.toJSON(canceled),
  listed: (await client.listTasks(ListTasksRequest.fromJSON({ contextId }), keyed)).tasks.map((task) => task.id),
  refusals: [await refusal(client.getTask({ id: 'none' }, keyed)), await refusal(client.cancelTask({ id }, keyed))],
}
console.log(JSON.stringify(seen))
