export const TONES = {
  neutral: { fill: 'bg-hover', text: 'text-muted' },
  accent: { fill: 'bg-accent-soft', text: 'text-accent' },
  success: { fill: 'bg-success-soft', text: 'text-success' },
  warning: { fill: 'bg-warning-soft', text: 'text-warning' },
  danger: { fill: 'bg-danger-soft', text: 'text-danger' },
}

export type Tone = keyof typeof TONES
