import * as agents from './agents'
import * as artifacts from './artifacts'
import * as audit from './audit'
import * as common from './common'
import * as composer from './composer'
import * as credentials from './credentials'
import * as environments from './environments'
import * as knowledge from './knowledge'
import * as mcp from './mcp'
import * as runtime from './runtime'
import * as session from './session'
import * as settings from './settings'
import * as shell from './shell'
import * as skills from './skills'
import * as tasks from './tasks'
import * as turns from './turns'

export const en = {
  ...common.en,
  ...shell.en,
  ...composer.en,
  ...runtime.en,
  ...session.en,
  ...turns.en,
  ...tasks.en,
  ...artifacts.en,
  ...settings.en,
  ...environments.en,
  ...knowledge.en,
  ...skills.en,
  ...mcp.en,
  ...agents.en,
  ...credentials.en,
  ...audit.en,
}
export const zh = {
  ...common.zh,
  ...shell.zh,
  ...composer.zh,
  ...runtime.zh,
  ...session.zh,
  ...turns.zh,
  ...tasks.zh,
  ...artifacts.zh,
  ...settings.zh,
  ...environments.zh,
  ...knowledge.zh,
  ...skills.zh,
  ...mcp.zh,
  ...agents.zh,
  ...credentials.zh,
  ...audit.zh,
}
