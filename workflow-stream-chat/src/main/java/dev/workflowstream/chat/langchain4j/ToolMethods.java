package dev.workflowstream.chat.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolSpecifications;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.DefaultToolExecutor;
import dev.langchain4j.service.tool.ToolService;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/** Finds the tools in an app's objects. */
final class ToolMethods {

    private ToolMethods() {}

    static List<AiServiceTool> add(List<AiServiceTool> known, Object... objects) {
        List<AiServiceTool> tools = new ArrayList<>(known);
        for (Object object : objects) {
            if (object instanceof AiServiceTool tool) {
                tools.add(tool);
            } else {
                tools.addAll(AopUtils.isAopProxy(object) ? ofProxy(object) : ToolService.findTools(object));
            }
        }
        ToolSpecifications.validateSpecifications(
                tools.stream().map(AiServiceTool::toolSpecification).toList());
        return List.copyOf(tools);
    }

    /** The annotations are on the target. The call goes through the proxy, for its transactions and its checks. */
    private static List<AiServiceTool> ofProxy(Object proxy) {
        Class<?> target = AopUtils.getTargetClass(proxy);
        List<AiServiceTool> tools = new ArrayList<>();
        for (Method method : ReflectionUtils.getUniqueDeclaredMethods(target, ReflectionUtils.USER_DECLARED_METHODS)) {
            MergedAnnotation<Tool> tool = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY)
                    .get(Tool.class);
            if (tool.isPresent()) {
                Method annotated = (Method) requireNonNull(tool.getSource());
                tools.add(AiServiceTool.builder()
                        .toolSpecification(ToolSpecifications.toolSpecificationFrom(annotated))
                        .returnBehavior(tool.synthesize().returnBehavior())
                        .toolExecutor(DefaultToolExecutor.builder()
                                .object(proxy)
                                .originalMethod(annotated)
                                .methodToInvoke(AopUtils.selectInvocableMethod(method, proxy.getClass()))
                                .wrapToolArgumentsExceptions(true)
                                .propagateToolExecutionExceptions(true)
                                .build())
                        .build());
            }
        }
        Assert.notEmpty(tools, () -> target.getName() + " has no method with LangChain4j's @Tool");
        return tools;
    }
}
