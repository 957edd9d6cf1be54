package dev.workflowstream.autoconfigure;

import dev.workflowstream.internal.notifications.PromptSocketFactory;
import dev.workflowstream.spi.Postgres;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

/** What an ahead-of-time build cannot see: resources, a proxy, and classes and fields that are found by name. */
final class WorkflowStreamRuntimeHints implements RuntimeHintsRegistrar {

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
        Postgres.registerRuntimeHints(hints);
        hints.proxies().registerJdkProxy(Connection.class);
        ReflectionHints reflection = hints.reflection();
        reflection.registerType(PromptSocketFactory.class, MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS);
        reflection.registerTypeIfPresent(
                classLoader, "org.apache.commons.dbcp2.BasicDataSource", MemberCategory.ACCESS_DECLARED_FIELDS);
    }
}
