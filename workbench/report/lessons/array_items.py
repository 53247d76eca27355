"""The steps of a proof about whole vectors and matrices of several sizes."""

from workbench.algebra.quoting import quote_combination
from workbench.kernel.lemmas.steps import Step
from workbench.report.document import say
from workbench.report.formulas.nodes import Display, name
from workbench.report.lessons.case_values import Reading
from workbench.report.lessons.integral_items import Item
from workbench.rules.arrays.array_masses import SameConditional
from workbench.rules.arrays.matrix_integrals import NormalMatrix, WishartMatrix
from workbench.rules.arrays.typed_words import Array
from workbench.syntax.arrays import identity


def array_item(read: Reading, step: Step) -> Item:
    show = read.show.but(block=False)

    def shown(array: Array) -> Display:
        return show(read.term(quote_combination(array.rows.length.algebra, array.parts, identity(array.rows.axis))))

    match step:
        case NormalMatrix(variable=variable, mean=mean, row_precision=rows, column_precision=columns):
            if read.spec[variable].shape == "vector":
                words = "As a function of {}, the density is normal, with mean {} and precision {}."
                return [say(words, name(variable), shown(mean), shown(rows))]
            words = (
                "As a function of {}, the density is matrix normal, with mean {}, and the precisions {} of the rows "
            )
            return [say(words + "and {} of the columns.", name(variable), *map(shown, (mean, rows, columns)))]
        case WishartMatrix(variable=variable, inverse=inverse, half=half, rate=rate):
            kind = "inverse Wishart, with {} degrees of freedom and the scale {}"
            kind = kind if inverse else "Wishart, with {} degrees of freedom and the inverse scale {}"
            twice = rate.scaled(half.algebra.of(2))
            words = f"As a function of {{}}, what is left is {kind}."
            return [say(words, name(variable), show(read.term(2 * half)), shown(twice))]
        case SameConditional(variable=variable):
            return [
                say(
                    "The part of {} that is kept has the law that the model gives it at the smaller size.",
                    name(variable),
                )
            ]
    return [say("Every term that has the parameter cancels, so the posterior is the prior at the new values.")]
