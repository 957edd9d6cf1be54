package dev.workflowstream.chat.internal.tools;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.TargetSource;
import org.springframework.aop.framework.Advised;
import org.springframework.util.ReflectionUtils;

/** Finds a tool inside the proxies and decorators that an app has put around it, which would otherwise hide that it needs approval. */
public final class Delegates {

    private static final int DEEPEST = 8;

    private Delegates() {}

    /** The rules of a tool, and of each tool of its type that it holds in a field. */
    public static <T> ToolRules rulesOf(T tool, Class<T> type, Function<T, ToolRules> own) {
        return rulesOf(tool, type, own, DEEPEST);
    }

    private static <T> ToolRules rulesOf(T tool, Class<T> type, Function<T, ToolRules> own, int depth) {
        Object target = tool instanceof Advised proxy ? targetOf(proxy.getTargetSource()) : null;
        if (type.isInstance(target)) {
            return rulesOf(type.cast(target), type, own, depth);
        }
        List<ToolRules> inner = new ArrayList<>();
        ReflectionUtils.doWithFields(
                tool.getClass(),
                field -> {
                    Object held = field.get(tool);
                    if (type.isInstance(held)) {
                        inner.add(rulesOf(type.cast(held), type, own, depth - 1));
                    }
                },
                field -> depth > 0
                        && !Modifier.isStatic(field.getModifiers())
                        && type.isAssignableFrom(field.getType())
                        && field.trySetAccessible());
        ToolRules outer = own.apply(tool);
        return new ToolRules(
                outer.needsApproval() || inner.stream().anyMatch(ToolRules::needsApproval),
                inner.size() == 1 ? inner.get(0).effect() : outer.effect());
    }

    /** A lazy or scoped proxy has a target only while it is asked for one. Its marks can still be read afterwards. */
    private static @Nullable Object targetOf(TargetSource source) {
        try {
            Object target = source.getTarget();
            if (target != null) {
                source.releaseTarget(target);
            }
            return target;
        } catch (Exception e) {
            throw new IllegalStateException("A tool's proxy has no target to read its marks from", e);
        }
    }
}
