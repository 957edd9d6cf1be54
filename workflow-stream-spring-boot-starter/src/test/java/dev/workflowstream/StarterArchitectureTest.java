package dev.workflowstream;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import dev.workflowstream.spi.Postgres;
import dev.workflowstream.spi.StreamNode;
import dev.workflowstream.web.SseStream;

@AnalyzeClasses(packages = "dev.workflowstream", importOptions = ImportOption.DoNotIncludeTests.class)
class StarterArchitectureTest {

    /** {@link Postgres} starts the node, so it alone leads from the SPI to the classes that implement it. */
    @ArchTest
    static final ArchRule packagesDependOneWay = slices().matching("dev.workflowstream.(**)")
            .should()
            .beFreeOfCycles()
            .ignoreDependency(belongToAnyOf(Postgres.class), alwaysTrue());

    /** The core's classes are here too, and both modules have packages under {@code internal}. */
    @ArchTest
    static final ArchRule theStarterUsesOnlyTheApiAndTheSpiOfTheCore = noClasses()
            .that(inTheModuleOf(SseStream.class))
            .should()
            .dependOnClassesThat(inTheModuleOf(StreamReader.class).and(resideInAPackage("..internal..")));

    /** So that it works with whichever reader and writer the app has. */
    @ArchTest
    static final ArchRule httpNeedsNoNode = noClasses()
            .that()
            .resideInAnyPackage("dev.workflowstream.web", "dev.workflowstream.spi.web", "..internal.http")
            .should()
            .dependOnClassesThat()
            .areAssignableTo(StreamNode.class);

    private static DescribedPredicate<JavaClass> inTheModuleOf(Class<?> member) {
        String root = member.getProtectionDomain().getCodeSource().getLocation().getPath();
        return DescribedPredicate.describe(
                "are in the module of " + member.getSimpleName(),
                type -> type.getSource()
                        .filter(source -> source.getUri().toString().contains(root))
                        .isPresent());
    }
}
