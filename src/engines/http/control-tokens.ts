/** How control tokens are spelt: <|im_end|>, </s>, [INST]. No server lists a vocabulary's own. */
export const CONTROL_SHAPE = /<(?=[^\s<>[\]]*\p{L})[^\s<>[\]]{1,60}>|\[(?=[^\s<>[\]]*\p{L})[^\s<>[\]]{1,60}\]/gu;

export const controlLookalikesIn = (text: string): string[] => text.match(CONTROL_SHAPE) ?? [];
