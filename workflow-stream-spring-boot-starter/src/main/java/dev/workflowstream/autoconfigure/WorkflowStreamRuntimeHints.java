package dev.workflowstream.autoconfigure;

import dev.workflowstream.internal.notifications.PromptSocketFactory;
import dev.workflowstream.internal.storage.Migrations;
import dev.workflowstream.internal.storage.Routing;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** What an ahead-of-time build cannot see: resources, and classes and fields that are found by name. */
final class WorkflowStreamRuntimeHints implements RuntimeHintsRegistrar {

    private static final List<String> LZ4_CODECS = List.of(
            "LZ4JavaSafeCompressor",
            "LZ4HCJavaSafeCompressor",
            "LZ4JavaSafeFastDecompressor",
            "LZ4JavaSafeSafeDecompressor");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
        hints.resources().registerPattern(Migrations.LOCATION + "/*.sql");
        ReflectionHints reflection = hints.reflection();
        reflection.registerType(PromptSocketFactory.class, MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS);
        reflection.registerType(
                AbstractRoutingDataSource.class,
                type -> type.withMethod(Routing.CHOICE, List.of(), ExecutableMode.INVOKE));
        for (String codec : LZ4_CODECS) {
            reflection.registerType(
                    TypeReference.of("net.jpountz.lz4." + codec),
                    MemberCategory.ACCESS_PUBLIC_FIELDS,
                    MemberCategory.INVOKE_DECLARED_CONSTRUCTORS);
        }
        reflection.registerTypeIfPresent(
                classLoader, "org.apache.commons.dbcp2.BasicDataSource", MemberCategory.ACCESS_DECLARED_FIELDS);
    }
}
