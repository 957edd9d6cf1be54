package dev.workflowstream.chat.langchain4j;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.model.chat.request.json.JsonSchema;
import dev.langchain4j.service.output.JsonSchemas;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage.Failure.Code;
import dev.workflowstream.chat.internal.models.PageTool;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Marks a tool that the page runs. */
final class ClientTool implements ToolExecutor {

    private ClientTool() {}

    static AiServiceTool of(String name, String description, Class<?> input) {
        JsonObjectSchema parameters = JsonSchemas.jsonSchemaFrom(input)
                .map(JsonSchema::rootElement)
                .filter(JsonObjectSchema.class::isInstance)
                .map(JsonObjectSchema.class::cast)
                .orElseThrow(() -> new IllegalArgumentException("A tool's input is a record or a class, not " + input));
        return of(ToolSpecification.builder()
                .name(name)
                .description(description)
                .parameters(parameters.properties().isEmpty() ? null : parameters)
                .build());
    }

    /** LangChain4j refuses a schema whose root has a keyword that it does not know, such as zod's {@code $schema}. */
    static AiServiceTool of(PageTool tool) {
        JsonMapper json = JsonMapper.shared();
        ObjectNode schema = (ObjectNode) json.readTree(tool.schema().replace("\"#/definitions/", "\"#/$defs/"));
        if (schema.has("definitions")) {
            schema.set("$defs", schema.get("definitions"));
        }
        ObjectNode specification =
                json.createObjectNode().put("name", tool.name()).put("description", tool.description());
        if (!schema.path("properties").isEmpty()) {
            specification.set("parameters", schema.retain("type", "properties", "required", "$defs"));
        }
        try {
            return of(ToolSpecification.fromJson(specification.toString()));
        } catch (IllegalArgumentException e) {
            throw AgentFailure.permanent(Code.REFUSED, "The page has declared a malformed tool", e);
        }
    }

    private static AiServiceTool of(ToolSpecification specification) {
        return AiServiceTool.builder()
                .toolSpecification(specification)
                .toolExecutor(new ClientTool())
                .build();
    }

    @Override
    public String execute(ToolExecutionRequest request, Object memoryId) {
        throw new IllegalStateException("Only a chat's page can run the tool " + request.name());
    }
}
