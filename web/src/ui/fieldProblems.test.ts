import { expect, test } from 'vitest'
import { problemsByField } from './fieldProblems'

const FIELDS = ['name', 'variables', 'rules']

test('each complaint goes to its field', () => {
  const message = "variables.0.name: PATH can't be set; variables.2.name: HOME can't be set; rules: one; two: three"
  expect(problemsByField(message, FIELDS)).toEqual({
    variables: "PATH can't be set\nHOME can't be set",
    rules: 'One; two: three',
  })
})

test.each(['', 'Only an admin can do this.', 'team_id: too large; name: too long', 'names: none'])(
  '%j is not about the fields alone',
  (message) => expect(problemsByField(message, FIELDS)).toBeNull(),
)
