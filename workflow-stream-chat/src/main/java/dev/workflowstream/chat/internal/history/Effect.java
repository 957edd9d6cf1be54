package dev.workflowstream.chat.internal.history;

/** What may be done about a tool that has begun and has no result. Its name is stored. */
public enum Effect {
    /** It may have happened, so it never runs again. */
    ORDINARY,
    /** It may run again with the same key. */
    IDEMPOTENT,
    /** It has happened if {@link ToolCommits} has its result, and otherwise it has not. */
    TRANSACTIONAL
}
