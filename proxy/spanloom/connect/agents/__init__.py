"""What each agent needs in its settings."""

from spanloom.connect.agents.base import Agent
from spanloom.connect.agents.claude_code import ClaudeCode
from spanloom.connect.agents.codex import Codex
from spanloom.connect.agents.gemini_cli import GeminiCli

AGENTS: dict[str, Agent] = {agent.name: agent for agent in (ClaudeCode(), Codex(), GeminiCli())}
