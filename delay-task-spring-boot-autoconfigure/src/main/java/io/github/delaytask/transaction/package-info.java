/** Makes writes follow the outcome of a Spring transaction. Only this package needs spring-tx. */
@NullMarked
package io.github.delaytask.transaction;

import org.jspecify.annotations.NullMarked;
