package dev.workflowstream.coexistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.autoconfigure.WorkflowStreamAutoConfiguration;
import dev.workflowstream.internal.notifications.PromptSocketFactory;
import java.util.List;
import net.jpountz.lz4.LZ4Factory;
import org.junit.jupiter.api.Test;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.beans.BeanUtils;
import org.springframework.context.annotation.ImportRuntimeHints;

class RuntimeHintsTest {

    @Test
    void whatIsFoundByNameIsHinted() {
        RuntimeHints hints = new RuntimeHints();
        for (Class<? extends RuntimeHintsRegistrar> registrar : WorkflowStreamAutoConfiguration.class
                .getAnnotation(ImportRuntimeHints.class)
                .value()) {
            BeanUtils.instantiateClass(registrar)
                    .registerHints(hints, getClass().getClassLoader());
        }
        LZ4Factory lz4 = LZ4Factory.safeInstance();

        assertThat(RuntimeHintsPredicates.resource().forResource("dev/workflowstream/schema/V1__streams.sql"))
                .accepts(hints);
        assertThat(RuntimeHintsPredicates.reflection()
                        .onConstructorInvocation(PromptSocketFactory.class.getConstructors()[0]))
                .accepts(hints);
        assertThat(List.of(lz4.fastCompressor(), lz4.highCompressor(), lz4.fastDecompressor(), lz4.safeDecompressor()))
                .allMatch(codec -> RuntimeHintsPredicates.reflection()
                        .onType(codec.getClass())
                        .test(hints));
    }
}
