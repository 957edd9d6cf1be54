package dev.workflowstream.web.spi;

import dev.workflowstream.spi.MemoryBudget;

/**
 * A bean that adds a module's own budget to the meter {@code workflow.stream.memory}.
 *
 * @param name the value of the tag {@code use}
 */
public record MemoryUse(String name, MemoryBudget budget) {}
