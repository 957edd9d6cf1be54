package dev.workflowstream.internal.http;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.web.StreamResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.AsyncHandlerMethodReturnValueHandler;
import org.springframework.web.method.support.ModelAndViewContainer;

/** Serves what a Spring MVC controller returns. It says that it is async to be asked before {@code @ResponseBody}. */
public final class MvcHandler implements AsyncHandlerMethodReturnValueHandler {

    private final MvcConverter converter;

    public MvcHandler(MvcConverter converter) {
        this.converter = converter;
    }

    @Override
    public boolean isAsyncReturnValue(@Nullable Object value, MethodParameter type) {
        return supportsReturnType(type)
                && (Returned.holdsStream(value)
                        || (isDeclared(type) && Returned.of(value).content() == null));
    }

    /** The type is the value's own class. Any other entity or body has been taken by a built-in handler. */
    @Override
    public boolean supportsReturnType(MethodParameter type) {
        Class<?> actual = type.getParameterType();
        return StreamResponse.class.isAssignableFrom(actual)
                || HttpEntity.class.isAssignableFrom(actual)
                || (actual == Optional.class && isBody(type))
                || isDeclared(type);
    }

    private static boolean isBody(MethodParameter type) {
        return type.hasMethodAnnotation(ResponseBody.class)
                || AnnotatedElementUtils.hasAnnotation(type.getContainingClass(), ResponseBody.class);
    }

    private static boolean isDeclared(MethodParameter type) {
        return Returned.isDeclaredBy(ResolvableType.forMethodParameter(type));
    }

    @Override
    public void handleReturnValue(
            @Nullable Object value, MethodParameter type, ModelAndViewContainer container, NativeWebRequest web)
            throws IOException {
        container.setRequestHandled(true);
        Returned returned = Returned.of(value);
        HttpServletResponse response = requireNonNull(web.getNativeResponse(HttpServletResponse.class));
        returned.requireAnswer(HttpStatusCode.valueOf(response.getStatus()));
        returned.headers().forEach((name, values) -> values.forEach(each -> response.addHeader(name, each)));
        if (returned.status() != null) {
            response.setStatus(returned.status().value());
        }
        if (returned.content() instanceof StreamResponse stream) {
            converter.serve(stream, requireNonNull(web.getNativeRequest(HttpServletRequest.class)), response);
        }
    }
}
