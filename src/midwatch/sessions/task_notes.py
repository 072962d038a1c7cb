"""Why a task ended, in each reply language."""

from enum import Enum

from midwatch.shapes import Language


class Note(Enum):
    STOPPED_BY_USER = "The user stopped it.", "已由用户停止。"
    STOPPED_BY_AGENT = "The agent stopped it.", "已由 Agent 停止。"
    SESSION_STOPPED = "The user stopped the session.", "用户停止了会话。"
    PARENT_ENDED = "The subagent that started it has ended.", "启动它的 Subagent 已结束。"
    CREATOR_REMOVED = "The session's creator was removed.", "会话的创建者已被移除。"
    AGENT_DELETED = "Its A2A agent was deleted.", "对应的 A2A Agent 已被删除。"
    FORKED = "The session was forked, and the task did not come along.", "会话已分支，该任务未随之继续。"
    ANSWER_CUT = "Its answer was too long, and is cut short.", "回答过长，已被截断。"
    DEADLINE = "Its deadline passed.", "已超过时限。"
    OUTPUT_CAP = "It reached the cap on output.", "输出已达上限。"
    MEMORY_CAP = "It reached the cap on memory.", "内存已达上限。"
    DISK_CAP = "It filled the workspace.", "工作区已满。"
    TOO_CHATTY = "It reported too often within a day. Make it print less.", "一天内汇报次数过多，请减少输出。"

    def worded(self, language: Language) -> str:
        english, chinese = self.value
        return chinese if language == "zh" else english
