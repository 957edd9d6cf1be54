package dev.workflowstream.chat.internal.tools;

import dev.workflowstream.chat.IdempotentTool;
import dev.workflowstream.chat.NeedsApproval;
import dev.workflowstream.chat.TransactionalTool;
import dev.workflowstream.chat.internal.history.Effect;
import java.lang.reflect.Method;
import java.util.function.Predicate;
import org.springframework.core.annotation.MergedAnnotations;

/** What the app has said about a tool. */
public record ToolRules(boolean needsApproval, Effect effect) {

    public static ToolRules of(boolean needsApproval, boolean isIdempotent, boolean isTransactional) {
        return new ToolRules(
                needsApproval,
                isTransactional ? Effect.TRANSACTIONAL : isIdempotent ? Effect.IDEMPOTENT : Effect.ORDINARY);
    }

    public static ToolRules of(Method method) {
        MergedAnnotations marks = MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
        return of(
                marks.isPresent(NeedsApproval.class),
                marks.isPresent(IdempotentTool.class),
                marks.isPresent(TransactionalTool.class));
    }

    /** {@code isSet} tells whether an MCP server has given its tool the annotation of a name. */
    public static ToolRules ofMcp(Predicate<String> isSet) {
        return of(false, isSet.test("idempotentHint") || isSet.test("readOnlyHint"), false);
    }
}
