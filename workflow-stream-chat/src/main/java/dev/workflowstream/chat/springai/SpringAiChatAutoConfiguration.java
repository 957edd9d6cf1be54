package dev.workflowstream.chat.springai;

import org.springframework.ai.openai.http.okhttp.OpenAiHttpClientBuilderCustomizer;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Import;

/** Adds {@link OpenAiStop} to an app that has Spring AI's OpenAI client. */
@AutoConfiguration
@ConditionalOnClass(OpenAiHttpClientBuilderCustomizer.class)
@Import(OpenAiStop.class)
final class SpringAiChatAutoConfiguration {}
