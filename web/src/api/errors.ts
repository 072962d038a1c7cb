import { t } from 'i18next'

export class ApiError extends Error {
  /** 0 if the server didn't answer. */
  readonly status: number
  readonly code: string

  constructor(status: number, code = '', message = '') {
    super(message)
    this.status = status
    this.code = code
  }

  /** A proxy's error page has no envelope, and gives a blank code. */
  static from(response: Response, body: unknown): ApiError {
    const error = (body as { error?: { code?: string; message?: string } } | null | undefined)?.error
    return new ApiError(response.status, error?.code, error?.message)
  }
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status
}

/** Whether the same request might succeed later. */
export function isTransient(error: unknown): boolean {
  return !(error instanceof ApiError) || !error.code || error.status === 429 || error.status >= 500
}

export function isOutOfReach(error: unknown): boolean {
  return error instanceof ApiError && (error.code === 'ResourceNotFound' || error.code === 'AccessDenied')
}

export function describeError(error: unknown): string {
  if (!(error instanceof ApiError)) return error instanceof Error ? error.message : String(error)
  if (error.status === 0) return t('errors.unreachable')
  if (error.status === 429) return t('errors.throttled')
  if (error.status === 413 && !error.message) return t('errors.tooLarge')
  return error.message || t('errors.status', { status: error.status })
}
