/** Keeps up with a session's stream, across breaks, without using up the browser's connections. */
import { openStream } from '@/api/client'
import { isTransient } from '@/api/errors'
import { readFrames } from '@/api/frames'
import type { Frame } from '@/api/types'
import type { SessionAddress } from './address'
import { claimStreamSlot, LEASE_MS, type Lease } from './streamSlots'

/** A tab with no lease reads for this long, then gives its connection back. */
const GLANCE_MS = 1000
const PAUSE_MS = { resuming: 250, glancing: 1500, hidden: 15_000, longestBackoff: 5000 }
/** The server pings more often than this, so a silent connection is a dead one. */
const SILENCE_MS = 45_000

export interface Listener {
  onConnected(): void
  onFrames(frames: Frame[]): void
  onUnreachable(): void
  /** The server won't give this stream, and following has ended. */
  onRefused(error: unknown): void
}

export class Follower {
  private stopped = false
  private finishing = false
  private cutShort = () => {}
  private lastEventId: string
  private readonly address: SessionAddress
  private readonly listener: Listener

  constructor(address: SessionAddress, lastEventId: string, listener: Listener) {
    this.address = address
    this.lastEventId = lastEventId
    this.listener = listener
    void this.run()
  }

  stop(): void {
    this.stopped = true
    this.cutShort()
  }

  /** For a session that has no more to come: reads what is left of it, and gives the connection back for good. */
  finish(): void {
    this.finishing = true
    this.cutShort()
  }

  private async run(): Promise<void> {
    const reconsider = () => this.cutShort()
    document.addEventListener('visibilitychange', reconsider)
    let failures = 0
    while (!this.stopped) {
      const last = this.finishing
      const lease = document.hidden || last ? undefined : claimStreamSlot()
      let pause = lease ? PAUSE_MS.resuming : PAUSE_MS.glancing
      try {
        const whole = await this.read(lease)
        if (last && whole) break
        failures = 0
      } catch (error) {
        if (!isTransient(error)) {
          this.listener.onRefused(error)
          break
        }
        this.listener.onUnreachable()
        pause = Math.min(PAUSE_MS.resuming * 2 ** ++failures, PAUSE_MS.longestBackoff)
      }
      if (!this.stopped) await this.wait(document.hidden ? PAUSE_MS.hidden : pause)
    }
    document.removeEventListener('visibilitychange', reconsider)
  }

  /**
   * Gives whether it reached the stream's end. Throws only if the stream didn't open. A break after that is ordinary:
   * proxies cut long connections.
   */
  private async read(lease: Lease | undefined): Promise<boolean> {
    const connection = new AbortController()
    const close = () => {
      connection.abort()
      // At once, since a page that is closing runs nothing later.
      lease?.release()
    }
    this.cutShort = close
    let deadline = setTimeout(close, SILENCE_MS)
    const closeIn = (ms: number) => {
      clearTimeout(deadline)
      deadline = setTimeout(close, ms)
    }
    const renewal = lease && setInterval(() => lease.renew() || close(), LEASE_MS / 3)
    let opened = false
    try {
      const request = { ...this.address, last_event_id: this.lastEventId, follow: lease !== undefined }
      const stream = await openStream(request, connection.signal)
      opened = true
      this.listener.onConnected()
      if (!lease) closeIn(GLANCE_MS)
      await readFrames(stream, (frames) => {
        if (lease) closeIn(SILENCE_MS)
        this.lastEventId = frames.findLast((frame) => frame.event_id)?.event_id ?? this.lastEventId
        if (frames.length > 0) this.listener.onFrames(frames)
      })
      return true
    } catch (error) {
      if (!opened && !connection.signal.aborted) throw error
      return false
    } finally {
      clearTimeout(deadline)
      clearInterval(renewal)
      close()
    }
  }

  private wait(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms)
      this.cutShort = () => {
        clearTimeout(timer)
        resolve()
      }
    })
  }
}
