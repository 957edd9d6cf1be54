package dev.workflowstream.chat.internal.models;

import dev.workflowstream.chat.Turn;
import java.util.List;

/**
 * A tool that the model is told of, and that the page runs.
 *
 * @param schema of its input, as JSON
 */
public record PageTool(String name, String description, String schema) {

    private static final String NO_PARAMETERS = "{\"type\":\"object\",\"properties\":{}}";

    /** The tools of an AG-UI request. */
    public static List<PageTool> declaredIn(Turn turn) {
        return PageContext.agUiField(turn, "tools")
                .valueStream()
                .map(tool -> new PageTool(
                        tool.path("name").asString(""),
                        tool.path("description").asString(""),
                        tool.path("parameters").has("type")
                                ? tool.path("parameters").toString()
                                : NO_PARAMETERS))
                .toList();
    }
}
