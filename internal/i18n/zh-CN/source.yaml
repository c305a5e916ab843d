"a Karmada policy can be previewed only on its control plane, not from files": "Karmada 策略只能在其控制面上预览，不能从文件预览"
"the files hold no Node": "这些文件中没有 Node"
