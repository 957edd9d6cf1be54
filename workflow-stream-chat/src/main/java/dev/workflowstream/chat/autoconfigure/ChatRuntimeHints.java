package dev.workflowstream.chat.autoconfigure;

import dev.workflowstream.chat.internal.answering.AnswerEvents;
import dev.workflowstream.chat.internal.history.ChatRows;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

/** Tells an ahead-of-time build of what the chat finds by name. */
final class ChatRuntimeHints implements RuntimeHintsRegistrar {

    /** {@link dev.workflowstream.chat.ChatUser#of} reads their properties. */
    private static final List<String> PRINCIPALS = List.of(
            "oauth2.server.resource.authentication.JwtAuthenticationToken",
            "oauth2.server.resource.authentication.BearerTokenAuthentication",
            "oauth2.server.resource.introspection.OAuth2IntrospectionAuthenticatedPrincipal",
            "oauth2.client.authentication.OAuth2AuthenticationToken",
            "oauth2.core.oidc.user.DefaultOidcUser",
            "oauth2.jwt.Jwt",
            "saml2.provider.service.authentication.Saml2AssertionAuthentication");

    /** The Spring AI adapter reads their fields. */
    private static final List<String> WITH_FIELDS = List.of(
            "org.springframework.ai.chat.client.advisor.ToolCallingAdvisor",
            "org.springframework.ai.chat.client.advisor.ChatModelStreamAdvisor",
            "org.springframework.ai.tool.method.MethodToolCallback",
            "org.springframework.ai.mcp.SyncMcpToolCallback",
            "org.springframework.ai.mcp.AsyncMcpToolCallback",
            "io.modelcontextprotocol.spec.McpSchema$Tool",
            "io.modelcontextprotocol.spec.McpSchema$ToolAnnotations",
            "org.springframework.ai.google.genai.GoogleGenAiChatModel",
            "com.google.genai.Client",
            "com.google.genai.ApiClient");

    /** The LangChain4j adapter looks for their methods. */
    private static final List<String> WITH_METHODS = List.of(
            "dev.langchain4j.http.client.sse.ServerSentEvent",
            "dev.langchain4j.model.chat.StreamingChatModel",
            "dev.langchain4j.model.openai.OpenAiChatResponseMetadata",
            "dev.langchain4j.model.openai.OpenAiStreamingChatModel",
            "dev.langchain4j.model.anthropic.AnthropicStreamingChatModel");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        hints.resources().registerPattern(ChatRows.SCRIPTS.location() + "/*.sql");
        hints.reflection().registerType(AnswerEvents.Delivered.class, MemberCategory.INVOKE_DECLARED_METHODS);
        WITH_FIELDS.forEach(
                type -> hints.reflection().registerTypeIfPresent(loader, type, MemberCategory.ACCESS_DECLARED_FIELDS));
        WITH_METHODS.forEach(
                type -> hints.reflection().registerTypeIfPresent(loader, type, MemberCategory.INVOKE_PUBLIC_METHODS));
        PRINCIPALS.forEach(type -> hints.reflection()
                .registerTypeIfPresent(
                        loader, "org.springframework.security." + type, MemberCategory.INVOKE_PUBLIC_METHODS));
    }
}
