import type { Page } from '@playwright/test'
import { expect } from './test'

export const phone = { viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true }

/** Once the page has loaded, nothing stands past its sides, nothing scrolls sideways, and no button's label is cut. */
export async function expectToFit(page: Page) {
  await expect(page.getByRole('heading', { level: 1, includeHidden: true })).toBeAttached()
  await expect(page.locator('[aria-busy]')).toHaveCount(0)
  const misfits = (width: number) =>
    [document.documentElement, ...document.body.querySelectorAll<HTMLElement>(':not(svg *, input, textarea)')]
      .filter((element) => {
        const box = element.getBoundingClientRect()
        if (box.width <= 1 || !element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false
        const { overflowX, textOverflow } = getComputedStyle(element)
        const clips = element === document.documentElement || (overflowX !== 'visible' && textOverflow !== 'ellipsis')
        const isCutShort = !!element.parentElement && getComputedStyle(element.parentElement).textOverflow === 'ellipsis'
        return (
          (!isCutShort && (box.left < -1 || box.right > width + 1)) || (clips && element.scrollWidth > element.clientWidth + 1)
        )
      })
      .map((element) => `${element.tagName}.${element.getAttribute('class') ?? ''}: ${element.textContent.slice(0, 60)}`)
  const width = page.viewportSize()?.width ?? 0
  await expect.poll(() => page.evaluate(misfits, width), `${page.url()} at ${width} px`).toEqual([])
}
