import * as artifacts from './artifacts'
import * as common from './common'
import * as composer from './composer'
import * as session from './session'
import * as settings from './settings'
import * as shell from './shell'

export const en = { ...common.en, ...shell.en, ...composer.en, ...session.en, ...artifacts.en, ...settings.en }
export const zh = { ...common.zh, ...shell.zh, ...composer.zh, ...session.zh, ...artifacts.zh, ...settings.zh }
