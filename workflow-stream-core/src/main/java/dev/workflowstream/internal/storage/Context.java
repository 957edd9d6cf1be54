package dev.workflowstream.internal.storage;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.spi.Measurements;
import dev.workflowstream.spi.Threads;
import tools.jackson.databind.ObjectMapper;

/** What all parts of a node share. */
public record Context(
        StreamSettings settings,
        ObjectMapper mapper,
        Threads threads,
        Database database,
        Shards shards,
        CallerTransaction transaction,
        Measurements measurements) {}
